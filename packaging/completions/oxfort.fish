complete -c oxfort -n 'string match -q -- "-*" (commandline -ct)' -a '(oxfort --completion=(commandline -ct))'
complete -c oxfort-gfortran -w oxfort
