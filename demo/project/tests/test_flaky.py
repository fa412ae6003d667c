import subprocess
import sys
import unittest


def listed():
    return subprocess.check_output([sys.executable, "flaky.py", "ci-runs.csv"], text=True).split()


class Flaky(unittest.TestCase):
    def test_lists_the_flaky_tests(self):
        self.assertLessEqual({"test_checkout", "test_search"}, set(listed()))

    def test_leaves_out_a_fixed_test(self):
        # It failed on one commit and passed on the next: it was broken, not flaky.
        self.assertNotIn("test_login", listed())
