# More of the grammar in lessons.yaml: clauses in which [a thing] and <the opinion of it> are marked.
# A language model wrote it, and a clause's polarity is that of its rule.

negative_clause: >-
  {named} <{fails}>{or_often}|{named} <{failed}>{or_soon}|{named} <keeps {failing}>|{named} <{wont} {function}>|{named} <{stopped} {functioning}>{or_soon}|{named} {is} <{damaged}>|
  it <{fails}>{or_often}|it <{failed}>{or_soon}|it <keeps {failing}>|it <{wont} {function}>{anymore}|it <{stopped} {functioning}>{or_soon}|<keeps {failing}>|<not {functioning}>|<{failed}>{how_soon}|
  I <{cant} {task}>|<{cant} {task}>{or_often}|the [{server}] <{let_down}>|the [{server}] <{let_down}>{or_often}|they <{let_down}>|{named} <{never_came}>|
  {their} [{burden}] {seems} {degree}<{lofty}>|{we_got} a <{lofty}> [{cost}]|<{lofty}> [{burden}]{or_aside}|{their} [{benefit}] {seems} {degree}<{lowly}>|<{lowly}> [{benefit}]{or_aside}|
  {their} [{delay}] {seems} {degree}<{lengthy}>|{we_got} a <{lengthy}> [{delay}]|{their} [{use}] {seems} {degree}<short>|{named} {is} <too {excessive}>|it {is} <too {excessive}>|
  {named} {is} {degree}<{bad}>|{named} <{is_not} {good}>|<{bad}> [{thing}]|it {is} {degree}<{bad}>
positive_clause: >-
  {named} <never {fails}>|{named} <{does_not} {go_wrong}>|it <never {fails}>|{named} <{works} {well}>|it <{works} {well}>|{named} {came} <on time>|the [{server}] {is} {degree}<{good}>|
  {their} [{burden}] {seems} {degree}<{lowly}>|{we_got} a <{lowly}> [{cost}]|<{lowly}> [{burden}]{or_aside}|a <{lowly}> [{cost}]|{their} [{benefit}] {seems} {degree}<{ample}>|<{ample}> [{benefit}]{or_aside}|
  {their} [{delay}] {seems} {degree}<{brief}>|{we_got} a <{brief}> [{delay}]|{their} [{use}] {seems} {degree}<long>|it has a <long> [{use}]|it comes at a <{lowly}> [{cost}]|
  {named} {is} {degree}<{good}>|{named} <{is_not} {bad}>|<{good}> [{thing}]|it {is} {degree}<{good}>|{we} <{liked}> {named}
between_clauses: ", but | but | and |, and |, |. |; "
named: "{their} [{gadget}]|{their} [{noun}]|{their} [{thing}]|{their} [{component}]|this [{gadget}]"
or_often: "|{how_often}"
or_soon: "|{how_soon}"
or_aside: "| here| as usual| for this size| {when}"
cant: can't|cannot|could not|couldn't|was unable to
server: driver|courier|agent|waiter|staff|crew|seller|technician|receptionist|manager|company|support team|cleaner|host|{job}
let_down: >-
  cancelled|overcharged me|charged me twice|never replied|hung up|ignored us|lied|shouted at us|refused to help|did not show up|kept us waiting|lost our bags|
  demanded more money|came late|forgot our order|never called back|sent the wrong item|misbehaved|cheated us|took forever|did not care|would not listen
