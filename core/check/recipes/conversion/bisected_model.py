import coremltools as ct


def split_in_two(package: str, folder: str) -> None:
    # This writes NAME_chunk1 and NAME_chunk2, which the app runs one after the other.
    # Split a half again if it is still too deep. Only a Mac can check the outputs.
    ct.models.utils.bisect_model(package, folder, check_output_correctness=False)
