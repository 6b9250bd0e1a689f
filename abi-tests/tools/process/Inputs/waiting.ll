declare i32 @putchar(i32)
declare i32 @fflush(i64)
declare i32 @pause()

define void @inner() noinline uwtable {
  call i32 @putchar(i32 10)
  call i32 @fflush(i64 0)
  call i32 @pause()
  ret void
}

define i32 @main() uwtable {
  call void @inner()
  ret i32 0
}
