(function_definition) @function
(declaration declarator: [(function_declarator) (pointer_declarator)]) @function
(preproc_function_def name: (_) @name) @function
[(struct_specifier name: (_) @name body: (_)) (union_specifier name: (_) @name body: (_))] @class
(type_definition type: [(struct_specifier !name body: (_)) (union_specifier !name body: (_))]
  declarator: (type_identifier) @name) @class
(type_definition type: (enum_specifier !name body: (_)) declarator: (type_identifier) @name) @enum
(enum_specifier name: (_) @name body: (_)) @enum
(type_definition type: [(type_identifier) (struct_specifier name: (_))] @type declarator: (type_identifier) @name) @alias
[(compound_statement) (for_statement)] @scope

(preproc_include) @import

(declaration type: (_) @type declarator: (_) @local) @whole
(init_declarator declarator: (_) @local value: (_) @value)
(field_declaration type: (_) @type declarator: (_) @local)
(parameter_declaration type: (_) @type declarator: (_) @local)

(call_expression function: (_) @callee arguments: (_) @arguments)
