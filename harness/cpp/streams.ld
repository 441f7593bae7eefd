/* Joins the strings and streams of libstdc++.a, which nearly every game uses, into one object.
   Linking that takes half as long as picking a hundred members and their sections out each time. */

EXTERN(
  _ZNSt8ios_base4InitC1Ev  /* <iostream> */
  _ZTVSt14basic_ifstreamIcSt11char_traitsIcEE  /* <fstream> */
  _ZTVNSt7__cxx1118basic_stringstreamIcSt11char_traitsIcESaIcEEE  /* <sstream> */
)

FORCE_GROUP_ALLOCATION

SECTIONS {
  .text : { *(.text .text.*) }
  .rodata : { *(.rodata .rodata.*) }
  .data.rel.ro : { *(.data.rel.ro*) }
  .data : { *(.data .data.*) }
  .bss : { *(.bss .bss.*) }
  .gcc_except_table : { *(.gcc_except_table*) }
}
