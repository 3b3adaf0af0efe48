; Added to C's query.
(namespace_definition name: (_) @name) @namespace
(class_specifier name: (_) @name body: (_)) @class
(field_declaration declarator: [(function_declarator) (pointer_declarator) (reference_declarator)]) @function
(declaration declarator: (reference_declarator)) @function
(alias_declaration name: (_) @name type: (_) @type) @alias
(base_class_clause [(type_identifier) (qualified_identifier) (template_type)] @base)
[(lambda_expression) (for_range_loop) (catch_clause) (template_parameter_list) (if_statement) (while_statement)
 (switch_statement)] @scope

[(using_declaration) (namespace_alias_definition)] @import

(optional_parameter_declaration type: (_) @type declarator: (_) @local)
(for_range_loop type: (_) @type declarator: (_) @local)

(new_expression type: (_) @new arguments: (_)? @arguments)
(compound_literal_expression type: (_) @new value: (_) @arguments)
(declaration type: (_) @new declarator: (init_declarator value: [(argument_list) (initializer_list)] @arguments))
; `Lock lock(mutex);` is parsed as the declaration of a function.
(compound_statement (declaration type: [(type_identifier) (qualified_identifier) (template_type)] @type @new
  declarator: (function_declarator declarator: (identifier) @local parameters: (_) @arguments)))
