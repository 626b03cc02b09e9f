# One-line functions on numbers and lists, graded by running the tests.

- id: multiply-by-constant
  kind: code
  skill: code-numbers-and-lists
  text:
    - |
      def {{ fn }}({{ x }}):
          """Return {{ x }} multiplied by {{ k }}."""
    - |
      def {{ fn }}({{ x }}):
          """Return the product of {{ x }} and {{ k }}."""
  slots:
    fn: [scale, multiply, times, scale_up]
    x: &number [n, x, value, number]
    k: {from: 3, to: 12, original: 7}
  entry_point: "{{ fn }}"
  answer: |
    return {{ x }} * {{ k }}
  test: |
    def check(candidate):
        assert candidate(0) == 0
        assert candidate(1) == {{ k }}
        assert candidate(10) == {{ k }}0
        assert candidate(-3) == -{{ 3 * k }}

- id: is-multiple
  kind: code
  skill: code-numbers-and-lists
  text:
    - |
      def {{ fn }}({{ x }}):
          """Return True if {{ x }} is divisible by {{ k }}, and False otherwise."""
    - |
      def {{ fn }}({{ x }}):
          """Return whether the integer {{ x }} is a multiple of {{ k }}."""
  slots:
    fn: [is_divisible, is_multiple, divides_evenly, check_multiple]
    x: *number
    k: {from: 3, to: 12, original: 5}
  entry_point: "{{ fn }}"
  answer: |
    return {{ x }} % {{ k }} == 0
  test: |
    def check(candidate):
        assert candidate({{ k }}) == True
        assert candidate({{ 7 * k }}) == True
        assert candidate(0) == True
        assert candidate({{ k + 1 }}) == False
        assert candidate({{ 2 * k - 1 }}) == False
        assert candidate(1) == False
        assert candidate(2) == False

- id: cap-at-limit
  kind: code
  skill: code-numbers-and-lists
  text:
    - |
      def {{ fn }}({{ x }}):
          """Return {{ x }} or {{ k }}, whichever is smaller."""
    - |
      def {{ fn }}({{ x }}):
          """Return {{ k }} if {{ x }} is greater than {{ k }}, otherwise return {{ x }}."""
  slots:
    fn: [cap, limit, at_most, cap_value]
    x: *number
    k: {from: 10, to: 100, step: 10, original: 50}
  entry_point: "{{ fn }}"
  answer: |
    return min({{ x }}, {{ k }})
  test: |
    def check(candidate):
        assert candidate({{ k + 1 }}) == {{ k }}
        assert candidate(999) == {{ k }}
        assert candidate({{ k }}) == {{ k }}
        assert candidate({{ k - 1 }}) == {{ k - 1 }}
        assert candidate(-5) == -5

- id: first-few-items
  kind: code
  skill: code-numbers-and-lists
  text:
    - |
      def {{ fn }}({{ xs }}):
          """Return the first {{ k }} items of the list {{ xs }}."""
    - |
      def {{ fn }}({{ xs }}):
          """Return a list of the first {{ k }} elements of {{ xs }}."""
  slots:
    fn: [take_first, first_items, get_first, leading_items]
    xs: &items [items, values, elements, data]
    k: {from: 2, to: 8, original: 3}
  entry_point: "{{ fn }}"
  answer: |
    return {{ xs }}[:{{ k }}]
  test: |
    def check(candidate):
        assert candidate(list(range(20))) == list(range({{ k }}))
        assert candidate(list(range(9, 0, -1))) == list(range(9, {{ 9 - k }}, -1))
        assert candidate(["a"] * 12) == ["a"] * {{ k }}

- id: total-of-list
  kind: code
  skill: code-numbers-and-lists
  text:
    - |
      def {{ fn }}({{ xs }}):
          """Return the sum of the list {{ xs }}."""
    - |
      def {{ fn }}({{ xs }}):
          """Add up everything in the list {{ xs }} and return the result."""
    - |
      def {{ fn }}({{ xs }}):
          """Return the total of the integers in {{ xs }}."""
  slots:
    fn: [total, add_up, sum_list, list_sum, get_total, sum_all]
    xs: &numbers [numbers, values, nums, scores, data, amounts]
  entry_point: "{{ fn }}"
  answer: |
    return sum({{ xs }})
  test: |
    def check(candidate):
        assert candidate([1, 2, 4]) == 7
        assert candidate([5, 5]) == 10
        assert candidate([-4, 1]) == -3
        assert candidate([]) == 0

- id: keep-above-threshold
  kind: code
  skill: code-numbers-and-lists
  text:
    - |
      def {{ fn }}({{ xs }}):
          """Return a list of the items in {{ xs }} that are greater than {{ k }}."""
    - |
      def {{ fn }}({{ xs }}):
          """Return the list {{ xs }} with only the items greater than {{ k }} kept."""
  slots:
    fn: [keep_large, filter_above, select_large, above_limit]
    xs: *numbers
    k: {from: 2, to: 20, original: 10}
  entry_point: "{{ fn }}"
  answer: |
    return [item for item in {{ xs }} if item > {{ k }}]
  test: |
    def check(candidate):
        assert candidate([{{ k - 1 }}, {{ k }}, {{ k + 1 }}]) == [{{ k + 1 }}]
        assert candidate([90, 1, 30, 90]) == [90, 30, 90]
        assert candidate([0, -50]) == []

- id: add-to-each
  kind: code
  skill: code-numbers-and-lists
  text:
    - |
      def {{ fn }}({{ xs }}):
          """Return the list {{ xs }} with {{ k }} added to each item."""
    - |
      def {{ fn }}({{ xs }}):
          """Increase every item in {{ xs }} by {{ k }} and return the resulting list."""
  slots:
    fn: [add_to_each, shift_all, increase_all, raise_each]
    xs: *numbers
    k: {from: 2, to: 12, original: 5}
  entry_point: "{{ fn }}"
  answer: |
    return [item + {{ k }} for item in {{ xs }}]
  test: |
    def check(candidate):
        assert candidate([0]) == [{{ k }}]
        assert candidate([30, 1, 1]) == [{{ k + 30 }}, {{ k + 1 }}, {{ k + 1 }}]
        assert candidate([-{{ k }}]) == [0]
        assert candidate([]) == []

- id: count-a-value
  kind: code
  skill: code-numbers-and-lists
  text:
    - |
      def {{ fn }}({{ xs }}):
          """Return how many times {{ k }} appears in the list {{ xs }}."""
    - |
      def {{ fn }}({{ xs }}):
          """Return the number of items in the list {{ xs }} that equal {{ k }}."""
  slots:
    fn: [count_matches, occurrences, count_value, tally]
    xs: *items
    k: {from: 2, to: 12, original: 7}
  entry_point: "{{ fn }}"
  answer: |
    return {{ xs }}.count({{ k }})
  test: |
    def check(candidate):
        assert candidate([{{ k }}, 1, {{ k }}, 50, {{ k }}]) == 3
        assert candidate([0, {{ k }}]) == 1
        assert candidate([{{ k - 1 }}, {{ k + 1 }}]) == 0
        assert candidate([]) == 0

- id: extreme-of-list
  kind: code
  skill: code-numbers-and-lists
  text:
    - |
      def {{ fn }}({{ xs }}):
          """Return the {{ end.word }} number in the non-empty list {{ xs }}."""
    - |
      def {{ fn }}({{ xs }}):
          """Find the {{ end.word }} item of the non-empty list {{ xs }} and return it."""
  slots:
    fn: [find_extreme, pick, pick_number, get_extreme]
    xs: *numbers
    end:
      - {word: largest, builtin: max, top: 1}
      - {word: smallest, builtin: min, top: 0}
      - {word: highest, builtin: max, top: 1}
      - {word: lowest, builtin: min, top: 0}
  entry_point: "{{ fn }}"
  answer: |
    return {{ end.builtin }}({{ xs }})
  test: |
    def check(candidate):
        assert candidate([4, 9, 2, 5]) == {{ 9 if end.top else 2 }}
        assert candidate([-3, -8, -1, -4]) == {{ -1 if end.top else -8 }}
        assert candidate([6]) == 6

- id: sort-in-order
  kind: code
  skill: code-numbers-and-lists
  text:
    - |
      def {{ fn }}({{ xs }}):
          """Return the list {{ xs }} sorted {{ order.words }}."""
    - |
      def {{ fn }}({{ xs }}):
          """Return a list with the items of {{ xs }} ordered {{ order.words }}."""
  slots:
    fn: [sort_list, arrange, put_in_order, sort_numbers, ordered]
    xs: *numbers
    order:
      - {words: from smallest to largest, down: 0}
      - {words: from largest to smallest, down: 1}
      - {words: from low to high, down: 0}
      - {words: from high to low, down: 1}
  entry_point: "{{ fn }}"
  answer: |
    return sorted({{ xs }}{% if order.down %}, reverse=True{% endif %})
  test: |
    def check(candidate):
        assert candidate([2, 10, 1]) == {{ "[10, 2, 1]" if order.down else "[1, 2, 10]" }}
        assert candidate([3, -5, 3, 0]) == {{ "[3, 3, 0, -5]" if order.down else "[-5, 0, 3, 3]" }}
        assert candidate([7]) == [7]

- id: within-range
  kind: code
  skill: code-numbers-and-lists
  text:
    - |
      def {{ fn }}({{ x }}):
          """Return True if {{ x }} is between {{ low }} and {{ high }} inclusive, else False."""
    - |
      def {{ fn }}({{ x }}):
          """Return whether {{ x }} is at least {{ low }} and at most {{ high }}."""
  slots:
    fn: [in_range, is_between, within_limits]
    x: *number
    low: {from: 1, to: 9}
    high: {from: 10, to: 50, step: 10}
  entry_point: "{{ fn }}"
  answer: |
    return {{ low }} <= {{ x }} <= {{ high }}
  test: |
    def check(candidate):
        assert candidate({{ low }}) == True
        assert candidate({{ low + 1 }}) == True
        assert candidate({{ high }}) == True
        assert candidate({{ low - 1 }}) == False
        assert candidate({{ high + 1 }}) == False

- id: mean-of-list
  kind: code
  skill: code-numbers-and-lists
  text:
    - |
      def {{ fn }}({{ xs }}):
          """Return the average of the non-empty list {{ xs }}."""
    - |
      def {{ fn }}({{ xs }}):
          """Return the arithmetic mean of the non-empty list {{ xs }}."""
    - |
      def {{ fn }}({{ xs }}):
          """Return the sum of {{ xs }} divided by its length."""
  slots:
    fn: [average, mean, get_average, compute_mean, list_mean, mean_value]
    xs: *numbers
  entry_point: "{{ fn }}"
  answer: |
    return sum({{ xs }}) / len({{ xs }})
  test: |
    def check(candidate):
        assert candidate([1, 2, 9]) == 4
        assert candidate([1, 2]) == 1.5
        assert candidate([-6]) == -6
        assert candidate([0, 0, 4, 4, 12]) == 4

- id: append-constant
  kind: code
  skill: code-numbers-and-lists
  reserve: true
  text:
    - |
      def {{ fn }}({{ xs }}):
          """Return the list {{ xs }} with the number {{ k }} added at the end."""
    - |
      def {{ fn }}({{ xs }}):
          """Return the list {{ xs }} with {{ k }} appended."""
  slots:
    fn: [add_last, with_ending, append_number, extend_list]
    xs: *items
    k: {from: 0, to: 12, original: 9}
  entry_point: "{{ fn }}"
  answer: |
    return {{ xs }} + [{{ k }}]
  test: |
    def check(candidate):
        assert candidate([]) == [{{ k }}]
        assert candidate([40, 20]) == [40, 20, {{ k }}]
        assert candidate([{{ k }}]) == [{{ k }}, {{ k }}]

- id: raise-to-power
  kind: code
  skill: code-numbers-and-lists
  reserve: true
  text:
    - |
      def {{ fn }}({{ x }}):
          """Return {{ x }} raised to the power of {{ k }}."""
    - |
      def {{ fn }}({{ x }}):
          """Raise {{ x }} to the power {{ k }} and return the result."""
  slots:
    fn: [power, to_power, raise_power, exponentiate]
    x: *number
    k: {from: 2, to: 7, original: 3}
  let:
    tens: "10 ** k"
  entry_point: "{{ fn }}"
  answer: |
    return {{ x }} ** {{ k }}
  test: |
    def check(candidate):
        assert candidate(1) == 1
        assert candidate(0) == 0
        assert candidate(10) == {{ tens }}
        assert candidate(-1) == {{ -1 if k % 2 else 1 }}

- id: longer-than
  kind: code
  skill: code-numbers-and-lists
  reserve: true
  text:
    - |
      def {{ fn }}({{ xs }}):
          """Return True if the list {{ xs }} has more than {{ k }} items, else False."""
    - |
      def {{ fn }}({{ xs }}):
          """Return whether the length of {{ xs }} is greater than {{ k }}."""
  slots:
    fn: [is_long, too_many, has_many, is_big_list]
    xs: *items
    k: {from: 2, to: 10, original: 4}
  entry_point: "{{ fn }}"
  answer: |
    return len({{ xs }}) > {{ k }}
  test: |
    def check(candidate):
        assert candidate([0] * {{ k + 1 }}) == True
        assert candidate([1] * 30) == True
        assert candidate([99] * {{ k }}) == False
        assert candidate([]) == False
