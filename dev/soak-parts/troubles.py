"""Everything on the soak's cluster that is not Gresdeck: users, a health check, failing cards and a shaky slurmctld."""
import time

from lab import NODES, PLAIN_NODES, SPARE_NODE, SPARE_PARTITION


class Troubles:
    def __init__(self, lab):
        self.lab = lab

    def submit(self, dice):
        if len(self.lab.on("head", "squeue -h -t pending").splitlines()) < 3:
            seconds = dice.choice([5, 5, 10, 10, 15, 20, 30, 140])
            place = dice.choice(["", "", "", "", f"-p {SPARE_PARTITION}", f"-p gpu,{SPARE_PARTITION}", f"-w {SPARE_NODE} --deadline=now+660"])
            self.lab.on("head", f"runuser -u alice -- sbatch -D / -o /dev/null --no-requeue -t 10 {place} --gres=gpu:1 /run/soak/job {seconds}")

    def check_health(self, dice):
        """Drains a node whatever its state, as NHC does, and lifts only its own drain."""
        node = dice.choice(NODES)
        reason = f"NHC fan {dice.randrange(10**6)}"
        if self.lab.on("head", f"scontrol update NodeName={node} State=DRAIN Reason='{reason}' && echo done"):
            drain = self.lab.note("foreign-drain", node=node, text=reason, until=float("inf"))
            over = time.time() + dice.uniform(10, 110)
            while time.time() < over and not self.lab.is_ending:
                time.sleep(1)
            drain.until = time.time()
            if reason in self.lab.on("head", f"sinfo -h -n {node} -o %E"):
                self.resume(node)

    def resume(self, node):
        """Nobody returns a node in the middle of a reboot or a script, or with a card that has failed there."""
        ledger = [line.split() for line in self.lab.on("head", "cat /run/soak/ledger").splitlines()]
        work = [kind for _, kind, host, _ in ledger if host == node and kind.startswith(("reboot", "script"))]
        state = self.lab.on("head", f"sinfo -h -n {node} -O StateComplete:80")
        if state and ("reboot" not in state or "inval" in state) and sum(kind.endswith("begins") for kind in work) * 2 <= len(work):
            event = self.lab.note("resume", node=node, until=float("inf"))
            (self.lab.cards(node) / "fault").unlink(missing_ok=True)
            if "inval" in state:
                self.lab.on(node, "systemctl restart slurmd; sleep 2")
            self.lab.on("head", f"scontrol update NodeName={node} State=RESUME")
            event.until = time.time()

    def fail_card(self, dice):
        node = dice.choice(PLAIN_NODES)
        if dice.random() < 0.5:
            (self.lab.cards(node) / "breaks").touch()
            self.lab.note("will-break", node=node)
        elif not (self.lab.cards(node) / "fault").exists():
            (self.lab.cards(node) / "fault").write_text(dice.choice(["ecc 0\n", "ecc 1\n", "lost 1\n"]))
            self.lab.note("card-fails", node=node)

    def send_technician(self, dice):
        """Mends and returns one node that has been out for a while, so that the cluster does not run out of nodes."""
        lines = self.lab.on("head", "SLURM_TIME_FORMAT=%s sinfo -hNR -o '%N %H %E'").splitlines()
        old = [line.split()[0] for line in lines if "NHC" not in line and line.split()[1].isdigit() and int(line.split()[1]) < time.time() - 130]
        if old:
            self.resume(dice.choice(old))

    def upset_controller(self, dice):
        if dice.random() < 0.6:
            self.lab.note("stall")
            self.lab.on("head", f"pid=$(cat /run/slurmctld.pid); kill -STOP $pid; sleep {dice.randint(3, 8)}; kill -CONT $pid")
        else:
            self.lab.note("restart")
            self.lab.on("head", "systemctl restart slurmctld")

    def end(self):
        self.lab.note("end")
        self.lab.on("head", "pgrep -x slurmctld || systemctl start slurmctld; sleep 1; scancel -u alice; scancel -u root")
        for node in NODES:
            (self.lab.cards(node) / "breaks").unlink(missing_ok=True)
            if "inval" in self.lab.on("head", f"sinfo -h -n {node} -O StateComplete:80") and node in PLAIN_NODES:
                self.resume(node)
