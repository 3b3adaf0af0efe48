(package_clause (_) @package.name)
(function_declaration name: (_) @name) @function
(method_declaration name: (_) @name) @function
(method_elem name: (_) @name) @function
(type_spec name: (_) @name type: (interface_type)) @interface
(type_spec name: (_) @name type: (_) @_type (#not-match? @_type "^interface\\b")) @class
(type_alias name: (_) @name type: (_) @type) @alias
(type_spec type: (struct_type (field_declaration_list (field_declaration !name type: (_) @base))))
(type_spec type: (interface_type (type_elem . (_) @base .)))
[(block) (func_literal) (function_type) (if_statement) (for_statement) (expression_switch_statement)
 (type_switch_statement) (expression_case) (type_case) (default_case) (communication_case)] @scope

(import_spec) @import

(type_spec type: (struct_type (field_declaration_list (field_declaration name: (_) @field type: (_) @type))))
(type_spec type: (struct_type (field_declaration_list (field_declaration !name
  type: [(type_identifier) @field (qualified_type name: (_) @field)] @type))))
(parameter_declaration name: (_) @local type: (_) @type)
(variadic_parameter_declaration name: (_) @local)
(var_spec name: (identifier) @local type: (_)? @type) @whole @after
(var_spec . name: (identifier) @local value: (expression_list . (_) @value)) @whole
(const_spec name: (identifier) @local type: (_)? @type) @whole
(short_var_declaration left: (_) @local right: (_) @after)
(short_var_declaration left: (expression_list . (_) @local) right: (expression_list . (_) @value))
(range_clause left: (_) @local right: (_) @after)
(receive_statement left: (_) @local right: (_) @after)
(type_switch_statement alias: (_) @local value: (_) @after)

(call_expression function: (_) @callee)
(call_expression function: (index_expression operand: (_) @callee))
(type_conversion_expression type: (generic_type type: (_) @callee))
(composite_literal type: [(type_identifier) (qualified_type) (generic_type)] @new)
