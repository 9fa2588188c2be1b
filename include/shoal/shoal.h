#pragma once

#include <shoal/array.h>
#include <shoal/device.h>
#include <shoal/dtype.h>
#include <shoal/error.h>
#include <shoal/fft.h>
#include <shoal/indexing.h>
#include <shoal/linalg.h>
#include <shoal/ops.h>
#include <shoal/profile.h>
#include <shoal/random.h>
#include <shoal/statistics.h>
#include <shoal/transforms.h>
#include <shoal/vision.h>
