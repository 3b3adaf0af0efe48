/** Files that hold their code in `<script>` elements. */
export const componentExtensions = [".vue", ".svelte"];

export const scriptExtensions = [".ts", ".tsx", ".js", ".jsx", ".mts", ".cts", ".mjs", ".cjs", ...componentExtensions];
