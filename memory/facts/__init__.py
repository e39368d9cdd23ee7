"""Facts (L3) and the Memory Change Requests that alone change them."""
