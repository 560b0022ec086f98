#pragma once

#include "nn/init.h"
