"""One made-up viewing, written in every format."""

import numpy as np
from scipy.spatial.transform import Rotation

TIMES_S = np.arange(30) / 10
YAW_DEG = (150 + 25 * TIMES_S + 180) % 360 - 180  # crosses 180° after 1.2 s
PITCH_DEG = 40 * np.sin(TIMES_S) - 10
WU_HEADER = "Timestamp,PlaybackTime," + ",".join(f"UnitQuaternion.{axis}" for axis in "xyzw")


def lines(*columns, delimiter=",", prefix=""):
    rows = np.column_stack(columns)
    return "".join(prefix + delimiter.join(f"{value:.6f}" for value in row) + "\n" for row in rows)


def unity(yaw_deg=YAW_DEG, pitch_deg=PITCH_DEG):
    angles = np.column_stack(np.broadcast_arrays(yaw_deg, -np.asarray(pitch_deg), 7))
    return Rotation.from_euler("YXZ", angles, degrees=True)


def wu(times_s=TIMES_S, yaw_deg=YAW_DEG, pitch_deg=PITCH_DEG):
    quaternions = 1.1 * unity(yaw_deg, pitch_deg).as_quat()
    return WU_HEADER + "\n" + lines(times_s, quaternions, prefix="2016-11-17T02:11:50,")


def plain(times_s=TIMES_S, yaw=YAW_DEG, pitch=PITCH_DEG, header="time,yaw,pitch"):
    return f"video,viewer,{header}\n" + lines(times_s, yaw, pitch, prefix="reef,ann,")


def corbillon(clock_s=TIMES_S, frames=30 * TIMES_S, yaw_deg=YAW_DEG, pitch_deg=PITCH_DEG):
    angles = np.column_stack(np.broadcast_arrays(180 - yaw_deg, pitch_deg))
    quaternions = np.roll(Rotation.from_euler("ZY", angles, degrees=True).as_quat(), 1, axis=1)
    return lines(clock_s, np.round(frames), quaternions, delimiter=" ")


# The path in its data set, the text, the video and the viewer.
FILES = {
    "nasrabadi": (
        "Traces/AB12/AB12_4 .csv",
        lines(TIMES_S, unity().as_quat(), unity().apply([0, 0, 1])),
        "4",
        "AB12",
    ),
    "wu": ("Formated_Data/Experiment_2/7/video_0.csv", wu(), "Experiment_2/video_0", "7"),
    "corbillon": (
        "results/uid-9f/test0/Paris-x_y/Paris-x_y_0.txt",
        corbillon(),
        "Paris-x_y",
        "9f",
    ),
    "aggregated": (
        "AggregatedDataset/4.txt",
        lines(np.array([TIMES_S, np.radians(PITCH_DEG), np.radians(YAW_DEG)]), delimiter=" "),
        "4",
        "1",
    ),
    "plain": ("study.csv", plain(), "reef", "ann"),
    "quaternions": (
        "study.csv",
        "video,viewer,time,qx,qy,qz,qw\n" + lines(TIMES_S, unity().as_quat(), prefix="reef,ann,"),
        "reef",
        "ann",
    ),
}


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path
