// An emulated process cannot start its own executable again, except through the emulator.
process.execPath = process.env.AIRLOCK_TEST_NODE ?? process.execPath;
