#compdef oxfort oxfort-gfortran
if [[ $PREFIX == -* ]]; then
  compadd -S '' -- ${(f)"$(oxfort --completion=$PREFIX)"}
else
  _files
fi
