#pragma once

#include "learn/seasonal/seasonal_settings.hpp"
