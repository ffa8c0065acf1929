"""Recording a table's camera and box, and playing that back."""
