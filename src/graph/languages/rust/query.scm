[(function_item name: (_) @name) (function_signature_item name: (_) @name)] @function
[(struct_item name: (_) @name) (union_item name: (_) @name)] @class
(enum_item name: (_) @name) @enum
(trait_item name: (_) @name) @interface
(type_item name: (_) @name type: (_) @type) @alias
(mod_item name: (_) @name body: (_)) @namespace
(impl_item type: (_) @type) @extension
(impl_item trait: (_) @base)
(trait_item bounds: (trait_bounds [(type_identifier) (scoped_type_identifier) (generic_type)] @base))
[(block) (closure_expression) (match_arm) (for_expression) (if_expression) (while_expression) (function_type)] @scope

[(use_declaration) (extern_crate_declaration) (mod_item !body)] @import

(struct_item body: (field_declaration_list (field_declaration name: (_) @field type: (_) @type)))
(self_parameter (self) @local.this)
(parameter pattern: (self) @local.this)
(parameter pattern: (_) @local type: (_) @type)
(closure_parameters [(identifier) (tuple_pattern) (reference_pattern) (struct_pattern)] @local)
(let_declaration pattern: (_) @local type: (_)? @type value: (_)? @value)
(let_condition pattern: (_) @local value: (_) @value)
(let_condition pattern: (tuple_struct_pattern type: (_) @_case (identifier) @local) value: (_) @unwrapped
  (#any-of? @_case "Some" "Ok"))
(for_expression pattern: (_) @local value: (_) @after)
(match_pattern . (_) @local)
[(const_item name: (_) @local type: (_) @type value: (_) @value)
 (static_item name: (_) @local type: (_) @type value: (_) @value)] @whole

(call_expression function: (_) @callee)
(struct_expression name: (_) @new)
(token_tree (identifier) @tokens . (token_tree . "("))
