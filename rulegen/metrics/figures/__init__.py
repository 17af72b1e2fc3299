"""Works out each kind of figure from the counts."""
