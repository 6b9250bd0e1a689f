/* Times one of the system's unwinders, here and now. */
#pragma once

/* The nanoseconds in which it passes one small frame. 0 if there is no library of that
   name, or it is uncoil. */
double time_one_frame(const char *library);
