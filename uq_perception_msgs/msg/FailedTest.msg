# One test that an object failed.

string reason      # the value of `ClassifiedObject.reasons` that it leads to
string test        # what was tested, in words
float32 value
float32 threshold  # the most that `value` may be; NaN for a test that only says yes or no
