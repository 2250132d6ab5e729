"""Results as MRML nodes, and the views of them. No Qt."""
