using System.Collections.Concurrent;
using System.Net;
using System.Text.Json;
using Godot;
using MegaCrit.Sts2.Core.Modding;

namespace Baseline;

/// <summary>
/// The usual design of a bridge, to measure against: each request waits for the next frame, which
/// takes ten. GET /state builds the state; POST /act queues an action, and the client then polls.
/// </summary>
[ModInitializer(nameof(Initialize))]
public static class Mod
{
    private const int JobsPerFrame = 10;

    private static readonly ConcurrentQueue<Action> Jobs = new();

    public static void Initialize()
    {
        var listener = new HttpListener();
        listener.Prefixes.Add($"http://127.0.0.1:{System.Environment.GetEnvironmentVariable("STS2_RUNTIME_PORT")}/");
        listener.Start();
        ((SceneTree)Engine.GetMainLoop()).ProcessFrame += RunJobs;
        _ = Task.Run(async () =>
        {
            while (true)
            {
                HttpListenerContext context = await listener.GetContextAsync();
                _ = Task.Run(() => Serve(context));
            }
        });
        GD.Print("[INFO] The baseline is up");
    }

    private static void RunJobs()
    {
        for (int done = 0; done < JobsPerFrame && Jobs.TryDequeue(out Action? job); done++)
        {
            job();
        }
    }

    private static async Task Serve(HttpListenerContext context)
    {
        HttpListenerResponse response = context.Response;
        try
        {
            object answer = (context.Request.HttpMethod, context.Request.Url!.AbsolutePath) switch
            {
                ("GET", "/state") => await OnNextFrame(Fight.Describe),
                ("POST", "/act") => await Act(await JsonSerializer.DeserializeAsync<JsonElement>(context.Request.InputStream)),
                _ => throw new KeyNotFoundException(),
            };
            byte[] body = JsonSerializer.SerializeToUtf8Bytes(answer);
            response.ContentLength64 = body.Length;
            await response.OutputStream.WriteAsync(body);
        }
        catch (Exception error) when (error is JsonException or KeyNotFoundException or InvalidOperationException)
        {
            (response.StatusCode, response.ContentLength64) = (400, 0);
        }
        response.Close();
    }

    private static Task<object> Act(JsonElement request)
    {
        string action = request.GetProperty("action").GetString()!;
        return OnNextFrame(() => Fight.Act(action));
    }

    private static Task<object> OnNextFrame(Func<object> work)
    {
        var result = new TaskCompletionSource<object>(TaskCreationOptions.RunContinuationsAsynchronously);
        Jobs.Enqueue(() => result.SetResult(work()));
        return result.Task;
    }
}
