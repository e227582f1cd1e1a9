# Beside Kingfisher's own rules. The group in each pattern is the value.
rules:
  - id: orbit.orbit-key
    name: Orbit key
    pattern: '\b(orbit_[A-Za-z0-9_-]{43})(?:[^A-Za-z0-9_-]|$)'
    min_entropy: 4.2
    confidence: medium
    pattern_requirements: {min_uppercase: 1}
  # Kingfisher reports the two halves of an AWS key only where they stand together.
  - id: orbit.aws-access-token
    name: AWS access key
    pattern: '\b((?:AKIA|ASIA)[A-Z0-9]{16})\b'
    min_entropy: 3.0
    confidence: medium
    pattern_requirements: {ignore_if_contains: [EXAMPLE]}
  - id: orbit.password-or-key
    name: A random value under a name that calls it secret
    pattern: '(?i:password|passwd|secret|(?:api|access|secret)[ _-]?key|(?:api|access|auth|refresh)[ _-]?token|authorization)["''`* ]{0,4}(?::|=| is )["''`* ]{0,4}(?:Bearer )?([A-Za-z0-9+/_][A-Za-z0-9+/_.~!@#%^=-]{14,200}[A-Za-z0-9+/_=-])(?:[\s"''`;]|$)'
    min_entropy: 3.5
    confidence: medium
    pattern_requirements: {min_digits: 1, min_uppercase: 2, min_lowercase: 2, ignore_if_contains: [EXAMPLE]}
