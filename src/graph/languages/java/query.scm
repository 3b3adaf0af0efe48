(package_declaration [(identifier) (scoped_identifier)] @name) @package
(method_declaration name: (_) @name) @function
(constructor_declaration name: (_) @name) @constructor
[(class_declaration name: (_) @name) (record_declaration name: (_) @name)] @class
[(interface_declaration name: (_) @name) (annotation_type_declaration name: (_) @name)] @interface
(enum_declaration name: (_) @name) @enum
(object_creation_expression (class_body) @class)
(enum_constant (class_body) @class)
(superclass (_) @base)
(super_interfaces (type_list (_) @base))
(extends_interfaces (type_list (_) @base))
[(block) (lambda_expression) (for_statement) (enhanced_for_statement) (catch_clause) (try_with_resources_statement)
 (switch_block) (switch_rule)] @scope

(import_declaration) @import

(formal_parameter type: (_) @type name: (_) @local)
(spread_parameter (variable_declarator name: (_) @local))
(catch_formal_parameter (catch_type) @type name: (_) @local)
(lambda_expression parameters: (identifier) @local)
(inferred_parameters (identifier) @local)
(local_variable_declaration type: (_) @type declarator: (variable_declarator name: (_) @local value: (_)? @value))
(field_declaration type: (_) @type declarator: (variable_declarator name: (_) @local))
(constant_declaration type: (_) @type declarator: (variable_declarator name: (_) @local))
(enum_declaration name: (_) @type body: (enum_body (enum_constant name: (_) @local)))
(enhanced_for_statement type: (_) @type name: (_) @local)
(resource type: (_) @type name: (_) @local value: (_) @value)
(instanceof_expression right: (_) @type name: (_) @local)
(type_pattern (_) @type . (identifier) @local)

(method_invocation name: (_) @name arguments: (_) @arguments) @call
(object_creation_expression type: (_) @new arguments: (_) @arguments)
(explicit_constructor_invocation constructor: (this) @new.this arguments: (_) @arguments)
(explicit_constructor_invocation constructor: (super) @new.super arguments: (_) @arguments)
