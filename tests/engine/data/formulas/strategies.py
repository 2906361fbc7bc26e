"""Random right sides of formulas."""

from hypothesis import strategies as st


def right_sides(atoms):
    def joined(inner):
        signs = st.sampled_from(["+", "+", "-", "*", ":", "/", "%in%"])
        return st.one_of(
            st.builds("{} {} {}".format, inner, signs, inner),
            st.builds("({} {} {})".format, inner, signs, inner),
            st.builds("({} + {})^{}".format, inner, inner, st.integers(2, 3)),
        )

    terms = st.recursive(st.sampled_from(atoms), joined, max_leaves=6)
    return st.builds("{}{}".format, terms, st.sampled_from(["", "", " - 1", " + 0"]))
