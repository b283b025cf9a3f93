class Beams:
    pops: int
    recombinations: int
