import coremltools as ct


def register_hypot() -> None:
    # Call this before ct.convert, in place of registering a custom op. It teaches the
    # converter torch.hypot, which it finds by the name of the inner function.
    mb = ct.converters.mil.Builder

    @ct.converters.mil.register_torch_op(override=True)
    def hypot(context: object, node: object) -> None:
        x, y = (context[name] for name in node.inputs)
        squares = mb.add(x=mb.square(x=x), y=mb.square(x=y))
        context.add(mb.sqrt(x=squares, name=node.name))
