export const styles = `
  .rating { position: relative; box-sizing: border-box; width: 340px; height: 190px; padding: 16px 20px;
    border: 1px solid #d5d9e0; border-radius: 10px; background: #fff; color: #1d2330; font: 14px/20px sans-serif; }
  .rating h2 { margin: 0 0 4px; font-size: 17px; }
  .rating p { margin: 0; color: #4c5566; }
  .rating button { padding: 0; border: 0; background: none; cursor: pointer; }
  .rating .star { width: 34px; height: 48px; color: #e5a100; font-size: 28px; }
  .rating .help { color: #2458b3; font: inherit; }
  .rating .badge { position: absolute; top: 16px; right: 20px; width: 20px; border-radius: 50%;
    background: #1c7343; color: #fff; text-align: center; }
`;
