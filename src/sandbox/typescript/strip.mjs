/**
 * Turns TypeScript into JavaScript by blanking its types, so that every line stays where it was.
 * Returns the code; `free`, the names that it uses and does not declare at the top level; and `isModule`, whether it
 * still imports or exports.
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

  const imports = program.body.filter(
    (node) => /^(TSImportEquals|Import)Declaration$/.test(node.type) && !isTypeOnly(node),
  );
  const postponed = new Set(imports);
  /** For each enum and namespace: its statement, and the statements beside it. */
  const places = new Map();

  function visit(node) {
    if (Array.isArray(node)) {
      for (const statement of node) {
        const declared = statement?.declaration ?? statement;
        if (/^TS(Enum|Module)Declaration$/.test(declared?.type)) places.set(declared, { statement, siblings: node });
        visit(statement);
      }
      return;
    }
    if (!node?.type || postponed.has(node)) return;
    if (typeSyntax.has(node.type)) return blank(node.start, node.end);
    if (node.type === "ExportSpecifier" && node.exportKind === "type") return blankWithComma(node);
    if (isTypeOnly(node)) return replace(node, ";");
    if (node.type === "Identifier") used.add(node.name);
    for (const [key, child] of Object.entries(node)) {
      const isMereName = (key === "property" || key === "key") && !node.computed;
      const isMereType = key === "implements" || (key === "typeAnnotation" && !typeSyntax.has(child?.type));
      if (typeof child === "object" && !isMereType && !isMereName) visit(child);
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
    // With no semicolons, the modifier is what ended the field before.
    if (chars[node.start] === " ") chars[node.start] = ";";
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

  /** Starts an enum or namespace. It is declared unless it merges with an `earlier` statement of its name. */
  function open(node) {
    const { statement, siblings } = places.get(node);
    const { name } = node.id;
    const earlier = siblings
      .slice(0, siblings.indexOf(statement))
      .filter((other) => !isTypeOnly(other) && namesDeclaredBy(other).includes(name));
    if (earlier.length === 0) return { earlier, head: `${siblings === program.body ? "var" : "let"} ${name} = {};` };
    blank(statement.start, node.start);
    return { earlier, head: ";" };
  }

  const keepExpression = (node) => blank(node.expression.end, node.end);
  const rewrites = {
    TSAsExpression: keepExpression,
    TSSatisfiesExpression: keepExpression,
    TSNonNullExpression: keepExpression,
    TSTypeAssertion(node) {
      replace({ start: node.start, end: node.expression.start }, "(");
      chars[node.end - 1] += ")";
    },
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
        const value = initializer ? onOneLine(sourceOf(initializer)) : "$value + 1";
        const alias = id.name && id.name !== name && !reserved.test(id.name) ? `const ${id.name} = $value;` : "";
        return `${name}[${key}] = $value = ${value}; if (typeof $value !== "string") ${name}[$value] = ${key}; ${alias}`;
      });
      replace(node, `${open(node).head} (($value) => { ${steps.join(" ")} })(-1);`);
    },
    TSModuleDeclaration(node) {
      const { id, body } = node;
      if (!id.name) unsupported("a namespace with a dotted name");
      for (const statement of exportsOf(node)) {
        blank(statement.start, statement.declaration.start);
        const share = (own) =>
          /^(let|var)$/.test(statement.declaration.kind)
            ? `Object.defineProperty($space, "${own}", { enumerable: true, get: () => ${own}, set: ($new) => { ${own} = $new; } });`
            : `$space.${own} = ${own};`;
        chars[statement.end - 1] += `;${namesDeclaredBy(statement).map(share).join("")}`;
      }
      const { earlier, head } = open(node);
      const inherited = new Set(
        earlier.flatMap((other) => exportsOf(other.declaration ?? other)).flatMap(namesDeclaredBy),
      );
      replace({ start: node.start, end: body.start }, `${head} (($space, { ${[...inherited]} } = $space) => {`);
      chars[body.end - 1] += `})(${id.name});`;
    },
    Decorator: () => unsupported("a decorator"),
  };

  function unsupported(what) {
    throw new SyntaxError(`${path} has ${what}, which cannot be loaded unless the project installs tsx.`);
  }

  const values = new Set(program.body.filter((node) => !isTypeOnly(node)).flatMap(namesDeclaredBy));
  const { specifiers, standIns } = exportedTypes(program, values);
  for (const specifier of specifiers) specifier.exportKind = "type";
  visit(program.body);

  // As the compiler does, drop each import that only types used. An alias can use an import above it.
  const dropped = new Set();
  for (const node of imports.reverse()) {
    const unused = node.specifiers?.filter(({ local, importKind }) => importKind === "type" || !used.has(local.name));
    if (unused ? unused.length > 0 && unused.length === node.specifiers.length : !used.has(node.id.name)) {
      replace(node, ";");
      dropped.add(node);
    } else if (unused) {
      for (const specifier of unused) specifier.type === "ImportNamespaceSpecifier" || blankWithComma(specifier);
    } else {
      postponed.delete(node);
      visit(node);
    }
  }
  const free = new Set([...used].filter((name) => !values.has(name)));
  const isModule =
    standIns !== "" ||
    program.body.some((node) => /^(Import|Export)/.test(node.type) && !isTypeOnly(node) && !dropped.has(node));
  return { code: chars.join("") + standIns, free, isModule };
}

const typeSyntax = new Set(["TSTypeAnnotation", "TSTypeParameterDeclaration", "TSTypeParameterInstantiation"]);
const typeDeclarations =
  /^TS(InterfaceDeclaration|TypeAliasDeclaration|DeclareFunction|IndexSignature|Abstract\w+|NamespaceExportDeclaration)$/;
const modifiers = /\b(public|private|protected|readonly|override)\b/g;
const reserved =
  /^(break|case|catch|class|const|continue|default|delete|do|else|enum|export|extends|false|finally|for|function|if|import|in|interface|let|new|null|package|private|protected|public|return|static|super|switch|this|throw|true|try|typeof|var|void|while|with|yield|await|instanceof|debugger|implements|eval|arguments)$/;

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
  return (node.declarations ?? [node]).flatMap(({ id }) => namesIn(id));
}

function namesIn(pattern) {
  if (!pattern) return [];
  if (pattern.type === "Identifier") return [pattern.name];
  const parts = pattern.properties ?? pattern.elements ?? [pattern.value ?? pattern.left ?? pattern.argument];
  return parts.flatMap(namesIn);
}

function exportsOf(node) {
  if (node.type !== "TSModuleDeclaration") return [];
  return node.body.body.filter((statement) => statement.type === "ExportNamedDeclaration" && !isTypeOnly(statement));
}

function onOneLine(code) {
  return code.replace(
    /("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|`[^`]*`)|\/\/.*\n|\n/g,
    (_, string) => string?.replaceAll("\n", "\\n") ?? " ",
  );
}

/**
 * Another file's `export { Shape } from` must link although Shape is only a type, so each exported type leaves an
 * undefined export in `standIns`. `specifiers` are this file's own exports of types that do not say so.
 */
function exportedTypes(program, values) {
  const isType = (node) => /^TS(Interface|TypeAlias)Declaration$/.test(node?.type);
  const own = new Set(
    program.body
      .map((node) => node.declaration ?? node)
      .filter(isType)
      .flatMap(namesDeclaredBy),
  );
  const imported = new Set(
    program.body
      .flatMap((node) => (node.type === "ImportDeclaration" ? node.specifiers : []))
      .map(({ local }) => local.name),
  );
  const isOnlyType = (name) => (own.has(name) || imported.has(name)) && !values.has(name);
  const [types, taken, specifiers] = [new Set(), new Set(), []];
  for (const node of program.body) {
    const { declaration } = node;
    if (node.type === "ExportDefaultDeclaration") {
      if (declaration.type === "Identifier" && isOnlyType(declaration.name)) node.exportKind = "type";
      (isTypeOnly(node) ? types : taken).add("default");
    }
    if (node.type !== "ExportNamedDeclaration") continue;
    if (isType(declaration)) types.add(declaration.id.name);
    else if (declaration && !isTypeOnly(node)) for (const name of namesDeclaredBy(node)) taken.add(name);
    for (const specifier of node.specifiers) {
      const [name, exported] = [specifier.local.name, specifier.exported.name];
      const saysType = isTypeOnly(node) || isTypeOnly(specifier);
      const namesType = !node.source && isOnlyType(name);
      if (namesType) specifiers.push(specifier);
      // What is passed on as a type may be a value too, which a stand-in would hide from an `export *`.
      if (namesType && (own.has(name) || !saysType)) types.add(exported);
      else if (!saysType) taken.add(exported);
    }
  }
  const names = [...types].filter((name) => !taken.has(name));
  return { specifiers, standIns: names.map((name) => `\nvar $type; export { $type as ${name} };`).join("") };
}
