#!/bin/sh
# Stands in for the compiler while a student's Makefile runs. It writes down how it was called, and
# leaves an empty output so that make goes on.
case $1 in --version | -v | -dump* | -print-*) PATH=${PATH#*:} exec "${0##*/}" "$@" ;; esac
printf '%s\0' "$(pwd -P)" "${0##*/}" "$@" "<end>" >>"$GOLDCHASE_COMMANDS"
previous=
for word; do
  case $previous:$word in
    -o:*.gch) ;;
    -o:*) [ -s "$word" ] || : >"$word" ;;
    *.a) : >>"$word" ;;
    *.[cC] | *.[cC][cCpPxX+]*) name=${word##*/} && : >>"${name%.*}.o" ;;
  esac
  previous=$word
done 2>/dev/null
exit 0
