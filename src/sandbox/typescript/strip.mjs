/**
 * Turns TypeScript into JavaScript by blanking its types, so that every line stays where it was.
 * Returns the code, and `free`: the names that it uses and does not declare at the top level.
 */
export function strip(text, program, path) {
  const chars = text.split("");
  const used = new Set();
  const blank = (start, end) => {
    for (let at = start; at < end; at++) if (chars[at] !== "\n") chars[at] = " ";
  };
  const replace = ({ start, end }, code) => {
    blank(start, end);
    chars[start] = code;
  };
  const blankMatches = (start, end, pattern) => {
    for (const match of text.slice(start, end).matchAll(pattern)) {
      blank(start + match.index, start + match.index + match[0].length);
    }
  };
  const blankWithComma = ({ start, end }) =>
    blank(start, end + (/^\s*,/.exec(text.slice(end, end + 200))?.[0].length ?? 0));
  const sourceOf = ({ start, end }) => chars.slice(start, end).join("");

  function visit(node) {
    if (Array.isArray(node)) return node.forEach(visit);
    if (!node?.type || (node.type === "ImportDeclaration" && !isTypeOnly(node))) return;
    if (typeSyntax.has(node.type)) return blank(node.start, node.end);
    if (node.type === "ExportSpecifier" && node.exportKind === "type") return blankWithComma(node);
    if (isTypeOnly(node)) return replace(node, ";");
    if (node.type === "Identifier") used.add(node.name);
    for (const [key, child] of Object.entries(node)) {
      const isMereName = (key === "property" || key === "key") && !node.computed;
      if (typeof child === "object" && key !== "implements" && !isMereName) visit(child);
    }
    if (node.params?.[0]?.name === "this") blankWithComma(node.params[0]);
    if (node.optional && /^(Identifier|\w+Pattern)$/.test(node.type)) blankMark(node);
    rewrites[node.type]?.(node);
  }

  /** The `?` or `!` that ends a name. */
  function blankMark(name) {
    blankMatches(name.start, name.typeAnnotation?.start ?? name.end, /[?!]\s*$/g);
  }

  function member(node) {
    blankMatches(node.start, node.key.start, modifiers);
    if (node.optional || node.definite)
      blankMatches(node.key.end, node.typeAnnotation?.start ?? node.value?.start ?? node.end, /[?!]/g);
    if (node.kind !== "constructor") return;
    const properties = node.value.params.filter(({ type }) => type === "TSParameterProperty");
    const names = properties.map(({ parameter }) => (parameter.left ?? parameter).name);
    const { body } = node.value;
    const superCall = body.body.find(({ expression }) => expression?.callee?.type === "Super");
    chars[superCall ? superCall.end - 1 : body.start] += names.map((name) => `;this.${name} = ${name};`).join("");
  }

  function classHeader(node) {
    if (node.abstract) blank(node.start, text.indexOf("class", node.start));
    const [first] = node.implements ?? [];
    if (first) blank(text.lastIndexOf("implements", first.start), node.implements.at(-1).end);
  }

  const keepExpression = (node) => blank(node.expression.end, node.end);
  const rewrites = {
    TSAsExpression: keepExpression,
    TSSatisfiesExpression: keepExpression,
    TSNonNullExpression: keepExpression,
    TSTypeAssertion: (node) => blank(node.start, node.expression.start),
    TSParameterProperty: (node) => blankMatches(node.start, node.parameter.start, modifiers),
    VariableDeclarator: (node) => node.definite && blankMark(node.id),
    MethodDefinition: member,
    PropertyDefinition: member,
    ClassDeclaration: classHeader,
    ClassExpression: classHeader,
    TSExportAssignment: (node) => replace({ start: node.start, end: node.expression.start }, "module.exports = "),
    TSImportEqualsDeclaration(node) {
      used.add("require");
      replace({ start: node.start, end: node.id.start }, "const ");
    },
    // A line may not break after `return` or before `=>`, so the brackets move out to where the types were.
    ArrowFunctionExpression({ typeParameters, returnType }) {
      if (typeParameters) {
        chars[text.indexOf("(", typeParameters.end)] = " ";
        chars[typeParameters.start] = "(";
      }
      if (returnType) {
        chars[text.lastIndexOf(")", returnType.start)] = " ";
        chars[returnType.end - 1] = ")";
      }
    },
    TSEnumDeclaration(node) {
      const { name } = node.id;
      const steps = node.body.members.map(({ id, initializer }) => {
        const key = JSON.stringify(id.name ?? id.value);
        const value = initializer ? sourceOf(initializer).replace(/\/\/.*\n|\n/g, " ") : "$value + 1";
        const alias = id.name && id.name !== name && !reserved.test(id.name) ? `const ${id.name} = $value;` : "";
        return `${name}[${key}] = $value = ${value}; if (typeof $value !== "string") ${name}[$value] = ${key}; ${alias}`;
      });
      replace(node, `var ${name} = ((${name}, $value) => { ${steps.join(" ")} return ${name}; })(${name} ?? {}, -1);`);
    },
    TSModuleDeclaration({ start, id: { name }, body }) {
      if (!name) unsupported("a namespace with a dotted name");
      const exported = body.body.filter((node) => node.type === "ExportNamedDeclaration" && !isTypeOnly(node));
      for (const node of exported) {
        blank(node.start, node.declaration.start);
        chars[node.end - 1] += `;${namesDeclaredBy(node)
          .map((own) => `$space.${own} = ${own};`)
          .join("")}`;
      }
      replace({ start, end: body.start }, `var ${name}; (($space) => `);
      chars[body.end - 1] += `)(${name} ??= {});`;
    },
    Decorator: () => unsupported("a decorator"),
  };

  function unsupported(what) {
    throw new SyntaxError(`${path} has ${what}, which cannot be loaded unless the project installs tsx.`);
  }

  visit(program.body);
  // As the compiler does, drop each import that only types used.
  const imports = program.body.filter((node) => node.type === "ImportDeclaration" && !isTypeOnly(node));
  for (const node of imports.filter(({ specifiers }) => specifiers.length > 0)) {
    const unused = node.specifiers.filter(({ local, importKind }) => importKind === "type" || !used.has(local.name));
    if (unused.length === node.specifiers.length) replace(node, ";");
    else for (const specifier of unused) specifier.type === "ImportNamespaceSpecifier" || blankWithComma(specifier);
  }
  const values = new Set(program.body.filter((node) => !isTypeOnly(node)).flatMap(namesDeclaredBy));
  const free = new Set([...used].filter((name) => !values.has(name)));
  return { code: chars.join("") + standInsForTypes(program, values, used), free };
}

const typeSyntax = new Set(["TSTypeAnnotation", "TSTypeParameterDeclaration", "TSTypeParameterInstantiation"]);
const typeDeclarations =
  /^TS(InterfaceDeclaration|TypeAliasDeclaration|DeclareFunction|IndexSignature|Abstract\w+|NamespaceExportDeclaration)$/;
const modifiers = /\b(public|private|protected|readonly|override)\b/g;
const reserved =
  /^(break|case|catch|class|const|continue|default|delete|do|else|enum|export|extends|false|finally|for|function|if|import|in|interface|let|new|null|package|private|protected|public|return|static|super|switch|this|throw|true|try|typeof|var|void|while|with|yield|await)$/;

function isTypeOnly(node) {
  if (typeDeclarations.test(node.type) || node.declare || node.importKind === "type" || node.exportKind === "type")
    return true;
  if (node.type === "TSModuleDeclaration") return node.body.body.every(isTypeOnly);
  if (node.type === "MethodDefinition") return !node.value.body;
  if (node.type === "PropertyDefinition")
    return !node.value && node.key.type !== "PrivateIdentifier" && !node.decorators?.length;
  return node.declaration ? isTypeOnly(node.declaration) : false;
}

function namesDeclaredBy(statement) {
  const node = statement.declaration ?? statement;
  if (node.type === "ImportDeclaration")
    return node.specifiers.flatMap((one) => (isTypeOnly(one) ? [] : one.local.name));
  return (node.declarations ?? [node]).flatMap(({ id }) => id?.name ?? []);
}

/** `export { Shape }` must link although Shape is only a type, so each type leaves an undefined variable. */
function standInsForTypes(program, values, used) {
  const lines = new Set();
  for (const statement of program.body) {
    const node = statement.declaration ?? statement;
    const isType = /^(TS(Interface|TypeAlias)|Import)Declaration$/.test(node.type);
    const names = isType ? (node.specifiers?.map(({ local }) => local.name) ?? [node.id.name]) : [];
    for (const name of names.filter((name) => !values.has(name))) {
      if (statement.type === "ExportNamedDeclaration") lines.add(`\nvar $type; export { $type as ${name} };`);
      else if (used.has(name) && !(name in globalThis)) lines.add(`\nvar ${name};`);
    }
  }
  return [...lines].join("");
}
