! What is not implemented is not taken for a call of an external function.
program next_with_status
  enumeration type :: side
    enumerator :: left, right
  end enumeration type
  print *, int(next(right, i)) ! expect-error
end program
