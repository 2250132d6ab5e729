"""The rigid stages of elastix and greedy, as functions for `pathreg capture --function`."""

import numpy as np
import SimpleITK as sitk

from PathRegLib.geometry.landmarks import other_axes
from Testing.benchmarks.peers import greedy_options


def elastix(fixed, moving):
    """Its default rigid parameters, from a start that lines up the centres."""
    import itk

    def converted(image):
        copy = itk.image_from_array(sitk.GetArrayFromImage(image))
        copy.SetOrigin(image.GetOrigin())
        copy.SetSpacing(image.GetSpacing())
        copy.SetDirection(itk.matrix_from_array(np.reshape(image.GetDirection(), (3, 3))))
        return copy

    parameters = itk.ParameterObject.New()
    changes = {"AutomaticTransformInitialization": ["true"], "WriteResultImage": ["false"]}
    parameters.AddParameterMap({**parameters.GetDefaultParameterMap("rigid"), **changes})
    found = itk.elastix_registration_method(converted(fixed), converted(moving), parameter_object=parameters)[1]
    centre, motion = (
        list(map(float, found.GetParameterMap(0)[name])) for name in ("CenterOfRotationPoint", "TransformParameters")
    )
    return sitk.Euler3DTransform(centre, *motion[:3], motion[3:])


def greedy(fixed, moving):
    """The settings of its quick-start guide."""
    from picsl_greedy import Greedy3D

    program = Greedy3D()
    options = greedy_options("fixed", "moving", 10)
    program.execute(f"{options} -a -dof 6 -ia-image-centers -o found", fixed=fixed, moving=moving, found=None)
    in_ras = program["found"]
    return sitk.AffineTransform(other_axes(other_axes(in_ras[:3, :3]).T).T.ravel(), other_axes(in_ras[:3, 3]))
