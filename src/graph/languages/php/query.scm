(namespace_definition name: (_) @name !body) @package
(namespace_definition name: (_) @name body: (_)) @namespace
[(function_definition name: (_) @name) (method_declaration name: (_) @name)] @function
[(class_declaration name: (_) @name) (trait_declaration name: (_) @name) (anonymous_class)] @class
(interface_declaration name: (_) @name) @interface
(enum_declaration name: (_) @name) @enum
(base_clause (_) @base)
(class_interface_clause (_) @base)
(use_declaration [(name) (qualified_name)] @mixin)
(arrow_function) @scope
(anonymous_function) @scope.closed
(anonymous_function_use_clause [(variable_name) @captured (by_ref (variable_name) @captured)])

[(namespace_use_declaration) (require_expression) (require_once_expression) (include_expression)
 (include_once_expression)] @import

(simple_parameter type: (_)? @type name: (_) @local)
(variadic_parameter name: (_) @local)
(property_promotion_parameter type: (_)? @type name: (variable_name (name) @field) @local)
(property_declaration type: (_) @type (property_element name: (variable_name (name) @field)))
(assignment_expression left: [(variable_name) (list_literal)] @assigned right: (_) @value)
(assignment_expression left: (member_access_expression object: (_) @_this name: (name) @field) right: (_) @value
  (#eq? @_this "$this"))
(foreach_statement "as" . (_) @assigned)
(catch_clause type: (_) @type name: (_) @assigned)

(function_call_expression function: [(name) (qualified_name)] @callee)
[(member_call_expression name: (name) @name) (nullsafe_member_call_expression name: (name) @name)
 (scoped_call_expression name: (name) @name)] @call
(object_creation_expression [(name) (qualified_name)] @new)
