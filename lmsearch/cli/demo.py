SUMMARY=EXAMPLE=""
def add_arguments(p): pass
def run(o): pass
