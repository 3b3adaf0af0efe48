[(method name: (_) @name) (singleton_method name: (_) @name)] @function
(class name: (_) @name) @class
(module name: (_) @name) @module
(superclass (_) @base)
(call !receiver method: (identifier) @_verb arguments: (argument_list [(constant) (scope_resolution)] @mixin)
  (#any-of? @_verb "include" "prepend" "extend"))
[(block) (do_block) (lambda)] @scope

((call !receiver method: (identifier) @_verb arguments: (argument_list . (_))) @import
  (#any-of? @_verb "require" "require_relative" "load" "autoload"))

(method_parameters [(identifier) (destructured_parameter)] @local)
(block_parameters [(identifier) (destructured_parameter)] @local)
(lambda_parameters (identifier) @local)
[(optional_parameter name: (_) @local) (keyword_parameter name: (_) @local) (splat_parameter name: (_) @local)
 (hash_splat_parameter name: (_) @local) (block_parameter name: (_) @local)]
(assignment left: [(identifier) (left_assignment_list)] @assigned right: (_) @value)
(operator_assignment left: (identifier) @assigned right: (_) @value)
(exception_variable (identifier) @assigned)
(for pattern: (_) @assigned)
(assignment left: (instance_variable) @field right: (_) @value)
(operator_assignment left: (instance_variable) @field right: (_) @value)

(call method: (_) @name) @call
(super) @call
; A bare word is a call unless it is a local.
[(body_statement (identifier) @call) (block_body (identifier) @call) (then (identifier) @call) (else (identifier) @call)
 (program (identifier) @call) (begin (identifier) @call) (ensure (identifier) @call) (do (identifier) @call)
 (parenthesized_statements (identifier) @call) (method body: (identifier) @call) (singleton_method body: (identifier) @call)
 (argument_list (identifier) @call) (splat_argument (identifier) @call) (hash_splat_argument (identifier) @call)
 (block_argument (identifier) @call) (call receiver: (identifier) @call) (element_reference (identifier) @call)
 (assignment right: (identifier) @call) (operator_assignment right: (identifier) @call)
 (right_assignment_list (identifier) @call) (optional_parameter value: (identifier) @call)
 (keyword_parameter value: (identifier) @call) (binary (identifier) @call) (unary (identifier) @call)
 (conditional (identifier) @call) (range (identifier) @call) (interpolation (identifier) @call) (array (identifier) @call)
 (pair (identifier) @call) (if condition: (identifier) @call) (elsif condition: (identifier) @call)
 (unless condition: (identifier) @call) (while condition: (identifier) @call) (until condition: (identifier) @call)
 (case value: (identifier) @call) (pattern (identifier) @call) (in (identifier) @call) (if_modifier (identifier) @call)
 (unless_modifier (identifier) @call) (while_modifier (identifier) @call) (until_modifier (identifier) @call)
 (rescue_modifier (identifier) @call)]
