id: todo
language: rust
severity: error
message: finish this before it ships
rule:
  kind: macro_invocation
  has: { field: macro, regex: '(^|::)todo$' }
---
id: unimplemented
language: rust
severity: error
message: implement this, or return an error
rule:
  kind: macro_invocation
  has: { field: macro, regex: '(^|::)unimplemented$' }
---
id: unwrap
language: rust
severity: error
message: return the error with ?, or say why it cannot happen with expect
ignores: ["**/tests/**", "**/tests.rs", "**/benches/**"]
utils:
  # Attributes are siblings before their item, and a test's may be any of them.
  test:
    follows:
      kind: attribute_item
      regex: '^#\[\s*((\w+::)*(test|bench)\b|cfg\(\s*(all\(\s*)?test\b)'
      stopBy: { not: { any: [{ kind: attribute_item }, { kind: line_comment }, { kind: block_comment }] } }
rule:
  any:
    - pattern: $VALUE.unwrap()
    # A macro's arguments are tokens, not expressions.
    - kind: identifier
      regex: ^unwrap$
      inside: { kind: token_tree }
      follows: { regex: '\.$' }
      precedes: { kind: token_tree, regex: '^\(\s*\)$' }
  not:
    inside: { matches: test, stopBy: end }
