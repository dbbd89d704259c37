# Completes options from the compiler's own tables, and anything else as a file name.
_oxfort() {
  local word=${COMP_WORDS[COMP_CWORD]}
  [[ $word == -* ]] || return 0
  mapfile -t COMPREPLY < <(oxfort --completion="$word")
  [[ ${COMPREPLY[0]-} != *= ]] || compopt -o nospace
}
complete -o default -F _oxfort oxfort oxfort-gfortran
