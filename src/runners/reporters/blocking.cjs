// With --test-force-exit, Node 22 and 24 end a test file's process while its last results are still queued on stdout.
if (process.env.NODE_TEST_CONTEXT) process.stdout._handle?.setBlocking?.(true);
