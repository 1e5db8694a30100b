"""tenor beside its peers, in one run. `docs/performance.md` has the figures and the method."""
