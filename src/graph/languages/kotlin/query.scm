(package_header (qualified_identifier) @name) @package
(function_declaration name: (_) @name) @function
(secondary_constructor) @constructor
[(class_declaration name: (_) @name) (object_declaration name: (_) @name)] @class
(object_literal) @class
(type_alias type: (_) @name (user_type) @type) @alias
(delegation_specifier [(user_type) @base (constructor_invocation (user_type) @base) (explicit_delegation (user_type) @base)])
[(block) (lambda_literal) (anonymous_function) (for_statement) (catch_block) (when_expression) (function_type) (getter) (setter)] @scope

(import) @import

(class_parameter (identifier) @local . [(user_type) (nullable_type) (function_type)] @type)
(parameter (identifier) @local . (_) @type)
(variable_declaration . (identifier) @local)
(variable_declaration (identifier) @local . (_) @type)
(property_declaration (variable_declaration . (identifier) @local) "=" . (_) @value) @whole
(catch_block (identifier) @local . (user_type) @type)

(call_expression . (_) @callee (value_arguments) @arguments)
(call_expression . [(identifier) (navigation_expression)] @callee . (annotated_lambda) @arguments)
(call_expression . [(identifier) (navigation_expression)] @callee . (type_arguments) . (annotated_lambda) @arguments)
; `build<Int> { … }` is parsed as two comparisons.
(binary_expression left: (binary_expression left: (_) @callee "<") ">" right: (lambda_literal))
(constructor_invocation (user_type) @new (value_arguments) @arguments)
(constructor_delegation_call "this" @new.this (value_arguments) @arguments)
(constructor_delegation_call "super" @new.super (value_arguments) @arguments)
