"""What is wrong with the camera or its picture, in words for the dealer."""
