import { checkRule } from "../../../../test/rules/check-rule.js";

checkRule("near-miss-string", {
  flags: [
    { "b.js": "order.status = 'shipped';", "a.js": "if (order.status === 'shiped') mail(); // !" },
    { "b.js": "bus.emit('order:created');", "a.js": "bus.on('order:craeted', mail); // !" },
    { "a.py": "order = dict(status='cancelled')\nif status == 'canceled': # !\n    pass" },
    { "a.go": 'package m\nvar o = Order{Status: "pending"}\nvar b = o.Status == "pendng" // !' },
  ],
  spares: [
    { "a.js": "if (mode === 'readonly') mode = 'readOnly';" },
    { "a.py": "if key == 'choice':\n    key = '_choice'" },
    { "a.js": "a.status = 'cancelled';\nif (a.status === 'canceled' || a.status === 'cancelled') stop();" },
    { "a.js": "a.mode = 'light';\nset('night');\nif (a.mode === 'night' || a.mode === 'right') stop();" },
  ],
});
