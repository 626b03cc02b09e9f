# One-line functions on strings and dictionaries, graded by running the tests.

- id: change-case
  kind: code
  skill: code-strings-and-dicts
  text:
    - |
      def {{ fn }}({{ s }}):
          """Return {{ s }} converted to {{ case.name }}."""
    - |
      def {{ fn }}({{ s }}):
          """Return the string {{ s }} with every letter in {{ case.name }}."""
    - |
      def {{ fn }}({{ s }}):
          """Convert the string {{ s }} to {{ case.name }} and return it."""
  slots:
    fn: [change_case, convert, convert_case, set_case, recase]
    s: &string [text, s, line, message]
    case:
      - {name: uppercase, method: upper, greeting: HELLO THERE, code: A1B}
      - {name: lowercase, method: lower, greeting: hello there, code: a1b}
  entry_point: "{{ fn }}"
  answer: |
    return {{ s }}.{{ case.method }}()
  test: |
    def check(candidate):
        assert candidate("Hello There") == "{{ case.greeting }}"
        assert candidate("a1B") == "{{ case.code }}"
        assert candidate("") == ""

- id: add-prefix
  kind: code
  skill: code-strings-and-dicts
  text:
    - |
      def {{ fn }}({{ s }}):
          """Return {{ s }} with the prefix "{{ prefix }}" added at the start."""
    - |
      def {{ fn }}({{ s }}):
          """Return the string "{{ prefix }}" followed directly by {{ s }}."""
  slots:
    fn: [add_prefix, prefixed, with_prefix, prepend]
    s: [word, text, name, s]
    prefix: [un, re, pre, my_, new_, old_]
  entry_point: "{{ fn }}"
  answer: |
    return "{{ prefix }}" + {{ s }}
  test: |
    def check(candidate):
        assert candidate("load") == "{{ prefix }}load"
        assert candidate("A b") == "{{ prefix }}A b"
        assert candidate("") == "{{ prefix }}"

- id: join-with-separator
  kind: code
  skill: code-strings-and-dicts
  text:
    - |
      def {{ fn }}({{ xs }}):
          """Join the list of strings {{ xs }} with "{{ sep }}" and return the result."""
    - |
      def {{ fn }}({{ xs }}):
          """Return the strings in {{ xs }} joined by "{{ sep }}".
          >>> {{ fn }}(["a", "b"])
          'a{{ sep }}b'
          """
  slots:
    fn: [join_all, combine, join_strings, glue]
    xs: [words, parts, items, pieces]
    sep: &separators ["-", ",", "/", ";", ":", "+"]
  entry_point: "{{ fn }}"
  answer: |
    return "{{ sep }}".join({{ xs }})
  test: |
    def check(candidate):
        assert candidate(["x", "yy", "b"]) == "x{{ sep }}yy{{ sep }}b"
        assert candidate(["one"]) == "one"
        assert candidate(["a b", "c"]) == "a b{{ sep }}c"

- id: split-on-separator
  kind: code
  skill: code-strings-and-dicts
  text:
    - |
      def {{ fn }}({{ s }}):
          """Split {{ s }} on "{{ sep }}" and return the list of parts."""
    - |
      def {{ fn }}({{ s }}):
          """Return the parts of {{ s }} separated by "{{ sep }}".
          >>> {{ fn }}("a{{ sep }}b")
          ['a', 'b']
          """
  slots:
    fn: [split_parts, get_parts, split_up, to_fields]
    s: *string
    sep: *separators
  entry_point: "{{ fn }}"
  answer: |
    return {{ s }}.split("{{ sep }}")
  test: |
    def check(candidate):
        assert candidate("x{{ sep }}yy{{ sep }}b") == ["x", "yy", "b"]
        assert candidate("one") == ["one"]
        assert candidate("a b{{ sep }}c") == ["a b", "c"]

- id: replace-character
  kind: code
  skill: code-strings-and-dicts
  text:
    - |
      def {{ fn }}({{ s }}):
          """Return {{ s }} with every "{{ old }}" replaced by "{{ new }}"."""
    - |
      def {{ fn }}({{ s }}):
          """Replace each "{{ old }}" in {{ s }} with "{{ new }}" and return the result."""
  slots:
    fn: [replace_char, substitute, replace_all]
    s: *string
    old: [a, e, o, t]
    new: ["*", x, _, z]
  entry_point: "{{ fn }}"
  answer: |
    return {{ s }}.replace("{{ old }}", "{{ new }}")
  test: |
    def check(candidate):
        assert candidate("b{{ old }}n{{ old }}n{{ old }}") == "b{{ new }}n{{ new }}n{{ new }}"
        assert candidate("{{ new }}{{ old }}") == "{{ new }}{{ new }}"
        assert candidate("Milk") == "Milk"

- id: starts-with
  kind: code
  skill: code-strings-and-dicts
  text:
    - |
      def {{ fn }}({{ s }}):
          """Return True if {{ s }} starts with "{{ prefix }}", and False otherwise."""
    - |
      def {{ fn }}({{ s }}):
          """Return whether the string {{ s }} begins with "{{ prefix }}"."""
  slots:
    fn: [has_prefix, check_start, starts_right, is_match]
    s: *string
    prefix: [http, www, ab, test, img, re]
  entry_point: "{{ fn }}"
  answer: |
    return {{ s }}.startswith("{{ prefix }}")
  test: |
    def check(candidate):
        assert candidate("{{ prefix }}xyz") == True
        assert candidate("{{ prefix }}") == True
        assert candidate("xyz{{ prefix }}") == False
        assert candidate("{{ prefix | first }}zz") == False
        assert candidate("") == False

- id: repeat-string
  kind: code
  skill: code-strings-and-dicts
  text:
    - |
      def {{ fn }}({{ s }}):
          """Return the string {{ s }} repeated {{ k }} times, with nothing in between."""
    - |
      def {{ fn }}({{ s }}):
          """Return {{ k }} copies of {{ s }} joined into one string with no separator."""
  slots:
    fn: [repeat, repeat_text, echo, replicate]
    s: *string
    k: {from: 2, to: 8, original: 3}
  entry_point: "{{ fn }}"
  answer: |
    return {{ s }} * {{ k }}
  test: |
    def check(candidate):
        assert candidate("x") == "".ljust({{ k }}, "x")
        assert candidate("ab") == "abababababababab"[:{{ 2 * k }}]
        assert candidate("") == ""

- id: last-characters
  kind: code
  skill: code-strings-and-dicts
  text:
    - |
      def {{ fn }}({{ s }}):
          """Return the last {{ end.k }} characters of {{ s }}."""
    - |
      def {{ fn }}({{ s }}):
          """Return a string made of the final {{ end.k }} characters of {{ s }}."""
  slots:
    fn: [last_chars, ending, get_suffix, tail]
    s: *string
    end:
      - {k: 3, letters: fgh, digits: 321}
      - {k: 2, letters: gh, digits: 21}
      - {k: 4, letters: efgh, digits: 4321}
      - {k: 5, letters: defgh, digits: 54321}
      - {k: 6, letters: cdefgh, digits: 654321}
  entry_point: "{{ fn }}"
  answer: |
    return {{ s }}[-{{ end.k }}:]
  test: |
    def check(candidate):
        assert candidate("abcdefgh") == "{{ end.letters }}"
        assert candidate("987654321") == "{{ end.digits }}"
        assert candidate("{{ end.letters }}") == "{{ end.letters }}"

- id: lookup-with-default
  kind: code
  skill: code-strings-and-dicts
  text:
    - |
      def {{ fn }}({{ d }}, key):
          """Return the value for key in the dictionary {{ d }}, or {{ k }} if it is missing."""
    - |
      def {{ fn }}({{ d }}, key):
          """Return {{ d }}[key] if key is in {{ d }}, otherwise return {{ k }}."""
  slots:
    fn: [lookup, get_value, fetch, get_or_default]
    d: &dictionary [data, d, table, mapping]
    k: [0, -1, 1, 10, 100]
  entry_point: "{{ fn }}"
  answer: |
    return {{ d }}.get(key, {{ k }})
  test: |
    def check(candidate):
        assert candidate({"a": 7, "b": 8}, "b") == 8
        assert candidate({"a": 7}, "z") == {{ k }}
        assert candidate({"a": 0}, "a") == 0
        assert candidate({}, "a") == {{ k }}

- id: has-named-key
  kind: code
  skill: code-strings-and-dicts
  text:
    - |
      def {{ fn }}({{ d }}):
          """Return True if the dictionary {{ d }} has the key "{{ key }}", else False."""
    - |
      def {{ fn }}({{ d }}):
          """Return whether "{{ key }}" is a key of the dictionary {{ d }}."""
  slots:
    fn: [has_field, has_key, contains_key, check_key]
    d: *dictionary
    key: [name, id, age, email, price, title]
  entry_point: "{{ fn }}"
  answer: |
    return "{{ key }}" in {{ d }}
  test: |
    def check(candidate):
        assert candidate({"{{ key }}": 1, "other": 2}) == True
        assert candidate({"{{ key }}": None}) == True
        assert candidate({"other": "{{ key }}"}) == False
        assert candidate({}) == False

- id: list-keys-or-values
  kind: code
  skill: code-strings-and-dicts
  text:
    - |
      def {{ fn }}({{ d }}):
          """Return a list of the {{ part.name }} of the dictionary {{ d }}."""
    - |
      def {{ fn }}({{ d }}):
          """Return all the {{ part.name }} in the dictionary {{ d }} as a list."""
    - |
      def {{ fn }}({{ d }}):
          """Collect the {{ part.name }} of the dictionary {{ d }} in a list and return it."""
  slots:
    fn: [to_list, extract, collect, list_all, get_all]
    d: *dictionary
    part:
      - {name: keys, two: "['a', 'b']", one: "['x']"}
      - {name: values, two: "[1, 2]", one: "[0]"}
  entry_point: "{{ fn }}"
  answer: |
    return list({{ d }}.{{ part.name }}())
  test: |
    def check(candidate):
        assert candidate({"a": 1, "b": 2}) == {{ part.two }}
        assert candidate({"x": 0}) == {{ part.one }}
        assert candidate({}) == []

- id: count-words
  kind: code
  skill: code-strings-and-dicts
  text:
    - |
      def {{ fn }}({{ s }}):
          """Return the number of space-separated words in {{ s }}."""
    - |
      def {{ fn }}({{ s }}):
          """Count the words in {{ s }}, separated by spaces, and return the count."""
    - |
      def {{ fn }}({{ s }}):
          """Return how many words {{ s }} contains.
          >>> {{ fn }}("good morning")
          2
          """
  slots:
    fn: [count_words, word_count, num_words, get_word_count, total_words, words_in]
    s: [text, s, sentence, line, phrase, message]
  entry_point: "{{ fn }}"
  answer: |
    return len({{ s }}.split())
  test: |
    def check(candidate):
        assert candidate("the sky is blue") == 4
        assert candidate("hello") == 1
        assert candidate("go go go") == 3

- id: strip-character
  kind: code
  skill: code-strings-and-dicts
  reserve: true
  text:
    - |
      def {{ fn }}({{ s }}):
          """Return {{ s }} with all "{{ mark }}" characters stripped from both ends."""
    - |
      def {{ fn }}({{ s }}):
          """Strip every leading and trailing "{{ mark }}" from {{ s }} and return the result."""
  slots:
    fn: [trim, strip_marks, trim_ends, clean]
    s: *string
    mark: ["*", "-", _, ".", "/", "="]
  entry_point: "{{ fn }}"
  answer: |
    return {{ s }}.strip("{{ mark }}")
  test: |
    def check(candidate):
        assert candidate("{{ mark }}{{ mark }}ab{{ mark }}") == "ab"
        assert candidate("a{{ mark }}b{{ mark }}{{ mark }}") == "a{{ mark }}b"
        assert candidate("plain") == "plain"

- id: set-named-key
  kind: code
  skill: code-strings-and-dicts
  reserve: true
  text:
    - |
      def {{ fn }}({{ d }}):
          """Return the dictionary {{ d }} with the key "{{ key }}" set to {{ k }}."""
    - |
      def {{ fn }}({{ d }}):
          """Return {{ d }} with the number {{ k }} stored under the key "{{ key }}"."""
  slots:
    fn: [set_field, update_entry, with_field]
    d: *dictionary
    key: [count, level, score, size, rank]
    k: {from: 0, to: 5, original: 1}
  entry_point: "{{ fn }}"
  answer: |
    return dict({{ d }}, {{ key }}={{ k }})
  test: |
    def check(candidate):
        assert candidate({}) == dict({{ key }}={{ k }})
        assert candidate({"other": 8}) == dict(other=8, {{ key }}={{ k }})
        assert candidate({"{{ key }}": 9}) == dict({{ key }}={{ k }})

- id: reverse-string
  kind: code
  skill: code-strings-and-dicts
  reserve: true
  text:
    - |
      def {{ fn }}({{ s }}):
          """Return the string {{ s }} reversed."""
    - |
      def {{ fn }}({{ s }}):
          """Return {{ s }} with its characters in reverse order."""
    - |
      def {{ fn }}({{ s }}):
          """Return {{ s }} written backwards.
          >>> {{ fn }}("dog")
          'god'
          """
  slots:
    fn: [reverse, backwards, flip, reverse_text, mirror, reversed_copy]
    s: [text, s, phrase, message, word, line]
  entry_point: "{{ fn }}"
  answer: |
    return {{ s }}[::-1]
  test: |
    def check(candidate):
        assert candidate("planet") == "tenalp"
        assert candidate("Ab cd") == "dc bA"
        assert candidate("x") == "x"
