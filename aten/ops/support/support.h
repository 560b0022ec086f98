// What every operator's source has at hand. Each family's generated header includes this.
#pragma once

#include "aten/functions.h"
#include "aten/ops/support/allocate.h"
#include "aten/ops/support/checks.h"
#include "aten/ops/support/derivative.h"
#include "aten/ops/support/kernel_call.h"
#include "aten/ops/support/output.h"
#include "aten/ops/support/pointwise.h"
