/* A file that uses the C library's extensions includes this first, so that a project which compiles
   these sources need not define anything. */
#pragma once

#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
