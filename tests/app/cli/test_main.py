import subprocess
import sys


def test_serve_is_reached_before_numpy_loads_so_that_it_can_stop_blas_threads_from_spinning():
    probe = "import sys, chaffwall.cli.main as cli; cli.load_command('serve'); print('numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", probe], text=True) == "False\n"
