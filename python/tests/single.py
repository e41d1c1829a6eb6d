from tidegate import END, Workflow


def single(function, name="single", **options):
    """A workflow of one node, with no state."""
    workflow = Workflow(name)
    workflow.node(to=[END], name="only", **options)(function)
    return workflow
