(file_scoped_namespace_declaration name: (_) @name) @package
(namespace_declaration name: (_) @name) @namespace
[(method_declaration name: (_) @name) (local_function_statement name: (_) @name)] @function
(constructor_declaration name: (_) @name) @constructor
[(class_declaration name: (_) @name) (struct_declaration name: (_) @name) (record_declaration name: (_) @name)] @class
(interface_declaration name: (_) @name) @interface
(enum_declaration name: (_) @name) @enum
(base_list [(identifier) (qualified_name) (generic_name)] @base)
(primary_constructor_base_type type: (_) @base)
[(block) (lambda_expression) (anonymous_method_expression) (for_statement) (foreach_statement) (catch_clause)
 (using_statement) (delegate_declaration) (indexer_declaration) (operator_declaration) (conversion_operator_declaration)
 (arrow_expression_clause) (switch_section) (switch_expression_arm)] @scope

(using_directive) @import

(parameter type: (_)? @type name: (_) @local)
(parameter_list name: (_) @local)
(implicit_parameter) @local
(variable_declaration type: (_) @type (variable_declarator name: (_) @local))
(variable_declarator name: (_) @local "=" . (_) @value)
(tuple_pattern name: (_) @local)
(property_declaration type: (_) @type name: (_) @local)
(foreach_statement type: (_) @type left: (_) @local)
(declaration_expression type: (_) @type name: (_) @local)
(declaration_pattern type: (_) @type name: (_) @local)
(catch_declaration type: (_) @type name: (_) @local)

(invocation_expression function: (_) @callee arguments: (_) @arguments)
(object_creation_expression type: (_) @new arguments: (_)? @arguments)
(variable_declaration type: (_) @new (variable_declarator (implicit_object_creation_expression (argument_list) @arguments)))
(constructor_initializer "this" @new.this (argument_list) @arguments)
(constructor_initializer "base" @new.super (argument_list) @arguments)
