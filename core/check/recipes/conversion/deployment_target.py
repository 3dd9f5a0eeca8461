import coremltools as ct


def target_options(ios: int) -> dict[str, object]:
    # Call ct.convert(traced, ..., **target_options(17)) with the oldest iOS that the app
    # supports. The converter then writes only ops and arguments which that system has.
    target = ct.target[f"iOS{ios}"]
    return {"convert_to": "mlprogram", "minimum_deployment_target": target}
