#pragma once

#define TUNE(name, value) inline constexpr float name = value
