"""Usage: terminal.py STEPS COMMAND...

Runs a command on an 80-column terminal, and prints what it showed. STEPS is a JSON list of
[text to wait for, keys to type, optional shell code to run before typing]. A command that never
shows the text is killed in the end.
"""
import fcntl, json, os, pty, signal, struct, sys, termios, time

pid, terminal = pty.fork()
if pid == 0:
    fcntl.ioctl(0, termios.TIOCSWINSZ, struct.pack("4H", 60, 80, 0, 0))
    os.execvp(sys.argv[2], sys.argv[2:])

signal.signal(signal.SIGALRM, lambda *_: (os.kill(pid, signal.SIGKILL), sys.exit("Timed out")))
signal.alarm(120)
steps, unread = json.loads(sys.argv[1]), b""
while True:
    try:
        chunk = os.read(terminal, 65536)
    except OSError:
        break
    if not chunk:
        break
    sys.stdout.buffer.write(chunk)
    unread += chunk
    while steps and steps[0][0].encode() in unread:
        # Between two questions the terminal edits lines itself, and would garble the keys.
        while termios.tcgetattr(terminal)[3] & termios.ICANON:
            time.sleep(0.005)
        text, keys, *meanwhile = steps.pop(0)
        for code in meanwhile:
            os.system(code)
        os.write(terminal, keys.encode())
        # After a step that only waits, the next one's text may have come in the same read.
        unread = b"" if keys or meanwhile else unread.partition(text.encode())[2]
sys.exit(os.WEXITSTATUS(os.waitpid(pid, 0)[1]) if not steps else f"Never saw: {steps[0][0]}")
