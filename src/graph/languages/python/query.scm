(function_definition name: (_) @name) @function
(class_definition name: (_) @name) @class
(class_definition superclasses: (argument_list [(identifier) (attribute) (subscript) (call)] @base)
  (#not-match? @base "^(\\w+\\.)?(object|ABC|Generic|Protocol)\\b"))
[(lambda) (list_comprehension) (set_comprehension) (dictionary_comprehension) (generator_expression)] @scope

[(import_statement) (import_from_statement)] @import

(parameters . [(identifier) @local.this (typed_parameter . (identifier) @local.this)] (#eq? @local.this "self"))
(parameters . [(identifier) @local.type (typed_parameter . (identifier) @local.type)] (#eq? @local.type "cls"))
(parameters [(identifier) (list_splat_pattern) (dictionary_splat_pattern)] @local)
(lambda_parameters [(identifier) (list_splat_pattern) (dictionary_splat_pattern)] @local)
(default_parameter name: (_) @local)
(typed_parameter . (_) @local type: (_) @type)
(typed_default_parameter name: (_) @local type: (_) @type)
(assignment left: (_) @local type: (_)? @type right: (_)? @value) @whole
(augmented_assignment left: (identifier) @local)
(named_expression name: (_) @local value: (_) @value)
(for_statement left: (_) @local)
(for_in_clause left: (_) @local)
(as_pattern_target (_) @local)
(case_pattern (dotted_name . (identifier) @local .))
(splat_pattern (identifier) @local)
(as_pattern (case_pattern) (identifier) @local)
(assignment
  left: (attribute object: (identifier) @_self attribute: (_) @field) type: (_)? @type right: (_)? @value
  (#eq? @_self "self"))

(call function: (_) @callee)
(decorator [(identifier) (attribute)] @callee)
