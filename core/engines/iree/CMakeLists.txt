add_part(iree_engine USES bundle documents model python_tools system)
